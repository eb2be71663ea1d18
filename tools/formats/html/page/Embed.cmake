# cmake -DOUTPUT=FILE.cpp -P Embed.cmake
# Writes each page as a C++ constant, with its scripts and styles in place of the links to them.

function(inline_links page_variable link_pattern tag)
  set(page "${${page_variable}}")
  while(page MATCHES "${link_pattern}")
    file(READ "${CMAKE_CURRENT_LIST_DIR}/${CMAKE_MATCH_1}" content)
    string(REPLACE "${CMAKE_MATCH_0}" "<${tag}>\n${content}</${tag}>" page "${page}")
  endwhile()
  set(${page_variable} "${page}" PARENT_SCOPE)
endfunction()

function(append_page constant file)
  file(READ "${CMAKE_CURRENT_LIST_DIR}/${file}" page)
  inline_links(page [[<link rel="stylesheet" href="([^"]+)">]] style)
  inline_links(page [[<script src="([^"]+)"></script>]] script)
  file(APPEND "${OUTPUT}"
       "const std::string_view arcprof::formats::page::${constant} = R\"page(${page})page\";\n")
endfunction()

file(WRITE "${OUTPUT}" "#include \"tools/formats/html/html_page.h\"\n")
append_page(kProfile profile.html)
append_page(kDiff diff.html)
