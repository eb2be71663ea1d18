// Usage: duk [REPEATS]
// An interpreter at work: deep recursion, longjmp and callbacks into the executable.
#include <duktape.h>
#include <stdio.h>
#include <stdlib.h>

static const char kScript[] =
    "var seed = 1;\n"
    "function random() { seed = (seed * 1103 + 12345) % 1000003; return seed; }\n"
    "function tree(depth) {\n"
    "  return depth ? {l: tree(depth - 1), r: tree(depth - 1), v: random()} : {v: random()};\n"
    "}\n"
    "function sum(node) { return node.l ? node.v + sum(node.l) + sum(node.r) : node.v; }\n"
    "function run(repeats) {\n"
    "  var hash = 0;\n"
    "  for (var round = 0; round < repeats; round++) {\n"
    "    var numbers = [], counts = {}, i;\n"
    "    for (i = 0; i < 600; i++) numbers.push(random());\n"
    "    numbers.sort(function(x, y) { return x - y; });\n"
    "    var text = numbers.map(function(x) { return 'w' + x.toString(36); }).join(' ');\n"
    "    text.replace(/[aeiou]+/g, function(vowels) { return vowels.toUpperCase(); })\n"
    "        .split(' ')\n"
    "        .forEach(function(word) { counts[word] = (counts[word] || 0) + 1; });\n"
    "    hash = mix(hash, sum(JSON.parse(JSON.stringify(tree(8)))));\n"
    "    hash = mix(hash, Object.keys(counts).length);\n"
    "    for (i = 0; i < text.length; i += 3) hash = mix(hash, text.charCodeAt(i));\n"
    "    for (i = 0; i < 20; i++) {\n"
    "      try { throw new Error('e' + i); } catch (e) { hash = mix(hash, e.message.length); }\n"
    "    }\n"
    "  }\n"
    "  return hash;\n"
    "}\n";

static duk_ret_t mix(duk_context* context) {
  duk_push_uint(context, duk_to_uint32(context, 0) * 31U + duk_to_uint32(context, 1));
  return 1;
}

int main(int argc, char** argv) {
  duk_context* context = duk_create_heap_default();
  duk_push_c_function(context, mix, 2);
  duk_put_global_string(context, "mix");
  duk_eval_string_noresult(context, kScript);

  duk_get_global_string(context, "run");
  duk_push_int(context, argc > 1 ? atoi(argv[1]) : 60);
  int status = duk_pcall(context, 1);
  printf("checksum %s\n", duk_safe_to_string(context, -1));
  duk_destroy_heap(context);
  return status;
}
