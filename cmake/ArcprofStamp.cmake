# Runs in every build. Writes a digest of the plugin files in PLUGINS to STAMP if it has changed.
cmake_minimum_required(VERSION 3.20)

file(GLOB files "${PLUGINS}/pass*.so")
set(digests "")
foreach(file IN LISTS files)
  file(SHA1 "${file}" digest)
  string(APPEND digests "${digest}\n")
endforeach()
# Unlike WRITE, CONFIGURE leaves an unchanged file and its date alone.
file(CONFIGURE OUTPUT "${STAMP}" CONTENT "${digests}")
