#include "words.h"

int compare_words(const Word* first, const Word* second) {
  for (int i = 0; i < kWordLength; i++) {
    if (first->letters[i] != second->letters[i]) return first->letters[i] - second->letters[i];
  }
  return 0;
}

void sort_letters(Word* word) {
  for (int sorted = 1; sorted < kWordLength; sorted++) {
    char letter = word->letters[sorted];
    int place = sorted;
    for (; place > 0 && word->letters[place - 1] > letter; place--) {
      word->letters[place] = word->letters[place - 1];
    }
    word->letters[place] = letter;
  }
}

// Returns how many words there are in the lower part.
static size_t partition(Word* words, size_t count) {
  Word pivot = words[(count - 1) / 2];
  size_t low = 0;
  size_t high = count - 1;
  for (;; low++, high--) {
    while (compare_words(&words[low], &pivot) < 0) low++;
    while (compare_words(&words[high], &pivot) > 0) high--;
    if (low >= high) return high + 1;
    Word moved = words[low];
    words[low] = words[high];
    words[high] = moved;
  }
}

void sort_words(Word* words, size_t count) {
  while (count > 1) {
    size_t lower = partition(words, count);
    sort_words(words, lower);
    words += lower;
    count -= lower;
  }
}
