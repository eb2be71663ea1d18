// Usage: json_threads THREADS REPEATS. Each thread parses, copies and prints the same document.
#include <cstdio>
#include <cstdlib>
#include <nlohmann/json.hpp>
#include <string>
#include <thread>
#include <vector>

int main(int argc, char** argv) {  // NOLINT(bugprone-exception-escape)
  if (argc != 3) return 2;
  nlohmann::json records;
  for (int id = 0; id < 2000; ++id) {
    records.push_back({{"id", id},
                       {"name", "user_" + std::to_string(id * 7919)},
                       {"tags", {"a", "b", nullptr}},
                       {"geo", {{"x", id * 31}, {"y", id * -0.5}, {"z", {1, 2, id}}}}});
  }
  const std::string text = records.dump();
  std::vector<std::size_t> sizes(std::atoi(argv[1]));
  std::vector<std::thread> threads;
  threads.reserve(sizes.size());
  for (std::size_t& size : sizes) {
    threads.emplace_back([&text, &size, repeats = std::atoi(argv[2])] {
      for (int round = 0; round < repeats; ++round) {
        const nlohmann::json parsed = nlohmann::json::parse(text);
        size += nlohmann::json(parsed).dump(1).size();
      }
    });
  }
  for (std::thread& thread : threads) thread.join();
  std::printf("%zu\n", sizes[0]);
}
