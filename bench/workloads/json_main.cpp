// Usage: json [REPEATS]
#include <cstdio>
#include <cstdlib>
#include <string>

std::string json_roundtrip(const std::string& text);

namespace {

constexpr int kRecords = 2000;

unsigned next_random() {
  static unsigned state = 1;
  state = state * 1664525U + 1013904223U;
  return state >> 8;
}

std::string make_record(int id) {
  unsigned field[8];
  for (auto& value : field) value = next_random();
  char record[400];
  std::snprintf(record, sizeof record,
                R"({"id":%d,"name":"user_%x \u00e9\n","score":%u.%03u,"ok":true,)"
                R"("tags":["a%u","b%u",null],"geo":{"x":%u,"y":-%u.5,"z":[1,2,%u]}})",
                id, field[0], field[1] % 1000, field[2] % 1000, field[3], field[4], field[5],
                field[6], field[7]);
  return record;
}

std::string make_document() {
  std::string document = "[";
  for (int id = 0; id < kRecords; id++) {
    if (id > 0) document += ",";
    document += make_record(id);
  }
  return document + "]";
}

}  // namespace

int main(int argc, char** argv) {
  const int repeats = argc > 1 ? std::atoi(argv[1]) : 50;
  const std::string document = make_document();
  unsigned hash = 0;
  for (int round = 0; round < repeats; round++) {
    const std::string printed = json_roundtrip(document);
    for (size_t i = 0; i < printed.size(); i += 16) hash = hash * 31 + printed[i];
  }
  std::printf("checksum %u\n", hash);
}
