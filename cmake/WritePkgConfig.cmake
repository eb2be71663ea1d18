# Writes OUTPUT from arcprof.pc.in. A digest of the plugin in PLUGINS is among its flags, so that
# ccache keeps the objects of different releases apart.
file(GLOB files "${PLUGINS}/pass*.so")
set(digest "")
foreach(file IN LISTS files)
  file(SHA1 "${file}" one)
  string(SHA1 digest "${digest}${one}")
endforeach()
configure_file("${CMAKE_CURRENT_LIST_DIR}/arcprof.pc.in" "${OUTPUT}" @ONLY)
file(TOUCH "${OUTPUT}")
