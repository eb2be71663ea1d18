// Finds out which modules define or use a function. It reads their symbol tables,
// since dlsym allocates and frees, and changes the error that the program may have yet to read.
#pragma once

#include <link.h>

#include <span>

namespace arcprof::preload {

// The first module after this library that defines the name. Null if there is none.
const link_map* next_definer(const char* name);

// That module's function. Null if there is none.
void* next_definition(const char* name);

// Whether that module's file name starts so.
bool comes_from(const char* name, const char* library);

bool defines(const link_map& module, const char* name);

// Makes the loader pass over this library's definition from now on.
void withdraw(const char* name);

// This library, among the loader's modules.
const link_map& own_module();

// Those that the module may leave undefined. With the older kind of hash table, that is all.
std::span<const Elf64_Sym> unhashed_symbols(const link_map& module);

}  // namespace arcprof::preload
