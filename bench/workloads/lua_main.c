// Usage: lua [REPEATS]
// A second interpreter: tables, closures, patterns, garbage, errors and coroutines.
#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>
#include <stdio.h>
#include <stdlib.h>

static const char kScript[] =
    "local repeats = ...\n"
    "local seed = 1\n"
    "local function random() seed = (seed * 1103 + 12345) % 1000003; return seed end\n"
    "local function tree(depth)\n"
    "  if depth == 0 then return {v = random()} end\n"
    "  return {l = tree(depth - 1), r = tree(depth - 1), v = random()}\n"
    "end\n"
    "local function walk(node)\n"
    "  coroutine.yield(node.v)\n"
    "  if node.l then walk(node.l); walk(node.r) end\n"
    "end\n"
    "local hash = 0\n"
    "for round = 1, repeats do\n"
    "  local numbers, words, counts = {}, {}, {}\n"
    "  for i = 1, 600 do table.insert(numbers, random()) end\n"
    "  table.sort(numbers, function(x, y) return x < y end)\n"
    "  for i, number in ipairs(numbers) do words[i] = string.format('w%x', number) end\n"
    "  local text = table.concat(words, ' '):gsub('[a-f]+', string.upper)\n"
    "  for word in text:gmatch('%w+') do counts[word] = (counts[word] or 0) + 1 end\n"
    "  for value in coroutine.wrap(function() walk(tree(8)) end) do hash = mix(hash, value) end\n"
    "  for i = 1, #text, 3 do hash = mix(hash, text:byte(i)) end\n"
    "  for i = 1, 20 do\n"
    "    local _, message = pcall(error, 'e' .. i)\n"
    "    hash = mix(hash, #message)\n"
    "  end\n"
    "end\n"
    "return hash\n";

static int mix(lua_State* state) {
  unsigned hash = (unsigned)lua_tointeger(state, 1) * 31U + (unsigned)lua_tointeger(state, 2);
  lua_pushinteger(state, hash);
  return 1;
}

int main(int argc, char** argv) {
  lua_State* state = luaL_newstate();
  luaL_openlibs(state);
  lua_register(state, "mix", mix);

  int status = luaL_loadstring(state, kScript);
  if (status == LUA_OK) {
    lua_pushinteger(state, argc > 1 ? atoi(argv[1]) : 300);
    status = lua_pcall(state, 1, 1, 0);
  }
  printf("checksum %s\n", lua_tostring(state, -1));
  lua_close(state);
  return status;
}
