// Usage: app SHARE
// With WITH_MPI, a rank's share is 1, except that rank 2's is 10.
#include <stdlib.h>
#ifdef WITH_MPI
#include <mpi.h>
#endif

void compute(int share);
void fetch(int share);

int main(int argc, char** argv) {
  int share = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 1;
#ifdef WITH_MPI
  int rank = 0;
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  share = rank == 2 ? 10 : 1;
#endif
  compute(share);
  fetch(share);
#ifdef WITH_MPI
  MPI_Barrier(MPI_COMM_WORLD);
  MPI_Finalize();
#endif
  return 0;
}
