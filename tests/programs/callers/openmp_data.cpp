// Each way in which OpenMP's library handles a region's or a task's data. Prints what they compute.
#include <omp.h>

#include <cstdint>
#include <cstdio>
#include <vector>

namespace {

struct alignas(64) Aligned {
  long value = 7;
};

struct Large {
  long values[1000];
};

long copied_data(int count) {
  long sum = 0;
  const std::vector<long> values(count, 3);
  const Aligned aligned;
  Large large{};
  large.values[999] = count;
#pragma omp parallel num_threads(2) shared(sum)
#pragma omp single
  {
#pragma omp task firstprivate(values, aligned)
#pragma omp atomic
    sum += values.back() + aligned.value + reinterpret_cast<std::uintptr_t>(&aligned) % 64;
#pragma omp task firstprivate(large)
#pragma omp atomic
    sum += large.values[999];
#pragma omp task firstprivate(values) if (count < 0)
#pragma omp atomic
    sum += values.front();
#pragma omp taskloop firstprivate(values) num_tasks(4)
    for (unsigned long long index = 0; index < values.size(); ++index) {
#pragma omp atomic
      sum += values[index];
    }
  }
  return sum;
}

long reductions(int count) {
  long in_tasks = 0;
  long in_loop = 0;
#pragma omp parallel num_threads(2) reduction(task, + : in_tasks)
  {
#pragma omp task in_reduction(+ : in_tasks)
    in_tasks += count;
  }
#pragma omp parallel num_threads(2)
#pragma omp single
#pragma omp taskloop reduction(+ : in_loop)
  for (int index = 0; index < count; ++index) in_loop += index;
  return in_tasks + in_loop;
}

long ordered_tasks() {
  long value = 1;
#pragma omp parallel num_threads(2) shared(value)
#pragma omp single
  {
    omp_event_handle_t event{};
#pragma omp task depend(out : value) detach(event)
    {
      value += 2;
      omp_fulfill_event(event);
    }
#pragma omp task depend(inout : value)
    value *= 5;
  }
  return value;
}

long schedules() {
  static long sum;
#pragma omp parallel for schedule(guided, 3) num_threads(2)
  for (int index = 0; index < 100; ++index) __atomic_fetch_add(&sum, index, __ATOMIC_RELAXED);
#pragma omp parallel for schedule(runtime) num_threads(2)
  for (int index = 0; index < 100; index += 2) __atomic_fetch_add(&sum, index, __ATOMIC_RELAXED);
#pragma omp parallel sections num_threads(2)
  {
#pragma omp section
    __atomic_fetch_add(&sum, 1, __ATOMIC_RELAXED);
#pragma omp section
    __atomic_fetch_add(&sum, 2, __ATOMIC_RELAXED);
  }
  return sum;
}

}  // namespace

int main(int count, char** /*arguments*/) {
  std::printf("%ld %ld %ld %ld\n", copied_data(10 * count), reductions(10 * count), ordered_tasks(),
              schedules());
}
