#!/usr/bin/env bash
# Runs a program on several ranks of this machine, which talk over shared memory alone. There may be
# more of them than cores.
#
# Usage: .ci/mpirun.sh RANKS PROGRAM [ARGUMENT...]
set -euo pipefail

export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
exec mpirun --mca pml ob1 --mca btl self,vader --mca oob_tcp_if_include lo --oversubscribe \
    --mca mpi_yield_when_idle 1 --bind-to none -n "$@"
