# shellcheck shell=bash disable=SC2034
# What the run scripts that start MPI ranks share. They source this file.

mpi_packages=(libopenmpi-dev openmpi-bin libtrilinos-zoltan-dev)

# take_ranks DEFAULT ARGUMENT...
# Sets `ranks` to the value of --ranks, and `other_arguments` to the rest.
take_ranks() {
    ranks=$1
    other_arguments=()
    while shift && (($# > 0)); do
        case $1 in
        --ranks=*) ranks=${1#*=} ;;
        --ranks) ranks=${2:-} && shift ;;
        *) other_arguments+=("$1") && continue ;;
        esac
        if [[ ! $ranks =~ ^[1-9][0-9]{0,3}$ ]]; then
            echo "--ranks is '$ranks': it takes a whole number from 1 to 9999" >&2
            exit 2
        fi
    done
}
