/* The program of tests/laws, with every scene stepped across the ranks. */
#include <mpi.h>

#include "laws/command.h"
#include "mpi/host.h"

int main(int argc, char **argv)
{
    int level, rank;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (rank > 0 && !(freopen("/dev/null", "w", stdout) && freopen("/dev/null", "w", stderr)))
        MPI_Abort(MPI_COMM_WORLD, 2);
    int status = command_run(argc, argv, &host_of_ranks);
    MPI_Finalize();
    return status;
}
