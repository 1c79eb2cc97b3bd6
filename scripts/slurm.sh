#!/usr/bin/env bash
# One sweep over several nodes: sbatch scripts/slurm.sh --target 256
#
# It needs a solve2048 that was built with `--features mpi`. `solve2048 plan --ranks 8` gives the memory of a node.
# Submit it again, with any number of nodes, to go on from the last checkpoint.
#
#SBATCH --job-name=solve2048
#SBATCH --nodes=8
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --time=24:00:00
set -euo pipefail

# The time limit leaves half an hour for the last checkpoint.
srun --mpi=pmix --cpus-per-task="$SLURM_CPUS_ON_NODE" \
  solve2048 verdict --method sweep --time-limit 23h30m --checkpoint-every 30m "$@"
