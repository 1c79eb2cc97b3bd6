#!/usr/bin/env bash
# One sweep over several nodes: sbatch scripts/slurm.sh --target 256
#
# It needs a solve2048 that was built with `--features mpi`. `solve2048 plan --ranks 8` gives the memory and disk of a node.
# Submit it again to go on from the last checkpoint. With the run folder on a shared disk, any number of nodes will do.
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
