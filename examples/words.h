// A small shared library that sorts words.
#pragma once

#include <stddef.h>

enum { kWordLength = 7 };

typedef struct {
  char letters[kWordLength];
} Word;

// Negative, zero or positive, as `first` comes before, with or after `second` in a dictionary.
int compare_words(const Word* first, const Word* second);

void sort_letters(Word* word);
void sort_words(Word* words, size_t count);
