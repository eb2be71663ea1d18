#include "table.h"

#include <stdlib.h>
#include <string.h>

enum { kBuckets = 65536 };

struct Entry {
  struct Entry* next;
  char* name;
  long count;
};

static struct Entry* buckets[kBuckets];

unsigned hash_name(const char* name) {
  unsigned hash = 0;
  for (; *name != '\0'; ++name) hash = hash + (unsigned char)*name;
  return hash;
}

__attribute__((noinline)) int has_name(const struct Entry* entry, const char* name) {
  return strcmp(entry->name, name) == 0;
}

long count_name(const char* name) {
  struct Entry** bucket = &buckets[hash_name(name) % kBuckets];
  for (struct Entry* entry = *bucket; entry != NULL; entry = entry->next) {
    if (has_name(entry, name)) return ++entry->count;
  }
  struct Entry* entry = malloc(sizeof *entry);
  if (entry == NULL) abort();
  *entry = (struct Entry){*bucket, strdup(name), 1};
  *bucket = entry;
  return 1;
}
