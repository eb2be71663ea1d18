// Counts the families of anagrams among random words. Most of the work is in libwords.so.
#include <stdio.h>

#include "words.h"

enum { kWordCount = 2000000 };

static Word words[kWordCount];

static void invent_words(void) {
  unsigned random = 1;
  for (size_t i = 0; i < kWordCount; i++) {
    for (int place = 0; place < kWordLength; place++) {
      random = random * 1664525U + 1013904223U;
      words[i].letters[place] = (char)('a' + (random >> 16) % 26);
    }
  }
}

static size_t count_families(void) {
  // Anagrams are equal once their letters are sorted.
  for (size_t i = 0; i < kWordCount; i++) sort_letters(&words[i]);
  sort_words(words, kWordCount);

  size_t families = 1;
  for (size_t i = 1; i < kWordCount; i++) families += compare_words(&words[i - 1], &words[i]) != 0;
  return families;
}

int main(void) {
  invent_words();
  printf("%d words in %zu families of anagrams\n", kWordCount, count_families());
  return 0;
}
