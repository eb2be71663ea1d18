# Runs in every build. For each of NAMES it makes STAMPS/NAME.flags, a response file that holds the
# settings and a digest of the lists and of the plugin in PLUGINS. NAME.flags.gcc is the same for
# GCC, whose objects depend on it by way of the header NAME.flags.h.
cmake_minimum_required(VERSION 3.20)

function(digest_of result)
  set(digests "")
  foreach(file IN LISTS ARGN)
    set(digest missing)
    if(EXISTS "${file}" AND NOT IS_DIRECTORY "${file}")
      file(SHA1 "${file}" digest)
    endif()
    string(APPEND digests "${digest}\n")
  endforeach()
  string(SHA1 digest "${digests}")
  set(${result} ${digest} PARENT_SCOPE)
endfunction()

# Unlike WRITE, CONFIGURE leaves an unchanged file and its date alone.
function(update path text)
  file(CONFIGURE OUTPUT "${path}" CONTENT "@text@" @ONLY)
endfunction()

file(GLOB plugin_files "${PLUGINS}/pass*.so")
digest_of(plugin ${plugin_files})
string(REPLACE "," ";" names "${NAMES}")
foreach(name IN LISTS names)
  file(READ "${STAMPS}/${name}.settings" settings)
  file(READ "${STAMPS}/${name}.lists" list_files)
  digest_of(lists ${list_files})
  set(flags "${settings}-fplugin-arg-arcprof-stamp=${plugin}${lists}\n")
  update("${STAMPS}/${name}.flags" "${flags}")
  string(REGEX REPLACE "([^\n]+\n)" "-Xassembler -I\\1" flags "${flags}")
  update("${STAMPS}/${name}.flags.gcc" "${flags}")
  update("${STAMPS}/${name}.flags.h" "/* ${lists} */\n")
endforeach()

file(GLOB archives "${PLUGINS}/../libarcprof.a" "${PLUGINS}/../*-linux-gnu/libarcprof.a")
digest_of(runtime ${archives})
update("${STAMPS}/runtime.stamp" "${runtime}\n")
