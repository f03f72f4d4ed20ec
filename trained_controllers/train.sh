#!/usr/bin/env bash
# The command that trained each shipped controller. Give the names to train, as in
# `train.sh A qap`; the files are written into the current folder. A name such as `qap-constants`
# trains the control in benchmarks/constants, which reads nothing and has fewer weights to find.
set -euo pipefail

# Writes FAMILY:SIZE instances, with seeds from 11 on, and prints their paths in that order.
generated() {
    local seed=11
    for each in "$@"; do
        neuhh generate "${each%:*}" --size "${each#*:}" --seed $((seed++)) --out instances --force
    done
}

small_qaps() { generated {tai-a,tai-b,grid}:70 {tai-a,tai-b,grid}:90 {tai-a,tai-b,grid}:80; }
qaps() { generated {tai-a,tai-b,grid}:{60,100,130,80,150,90}; }
tsps() { generated {uniform,drilling,uniform,clustered}:{12000,2000,6000,16000,8000}; }
cvrps() { generated x:{,,,,,,,}{130,400,200,600,300,160}; }
vrptws() { generated solomon:{,,,,}{150,600,300,1000,200,400}; }

for name in "$@"; do
    case $name in
    A) options=(tai60a --generations 18) ;;
    B) options=(tai60b --generations 14) ;;
    C) options=(grid60a --generations 14) ;;
    qap)
        neuhh train $(small_qaps) --generations 36 --run-time 0.16 --out small-qap.pkl
        options=($(qaps) --generations 14 --run-time 0.45 --init small-qap.pkl)
        ;;
    tsp) options=($(tsps) --generations 11 --run-time 0.9 --population 32) ;;
    cvrp) options=($(cvrps) --generations 20 --run-time 0.5) ;;
    vrptw) options=($(vrptws) --generations 14 --run-time 0.8) ;;
    qap-constants) options=($(small_qaps) --generations 16 --run-time 0.16 --inputs one) ;;
    tsp-constants) options=($(tsps) --generations 4 --run-time 0.9 --population 24 --inputs one) ;;
    cvrp-constants) options=($(cvrps) --generations 5 --run-time 0.5 --population 24 --inputs one) ;;
    *) echo "no controller is named $name" >&2 && exit 2 ;;
    esac
    neuhh train "${options[@]}" --out "$name.pkl"
done
