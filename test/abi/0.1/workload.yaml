# A workload of format 1 for two ranks, with every key, pattern and operation.
seed: 7
check: true

memory:
  slots: 4
  context: pattern
  registration: dedicated
  registrations: 2
  staging: endpoint
  numa: local

patterns:
  - {name: turns, pattern: pingpong, op: notify, size: 64, operations: 4}
  - {name: halves, pattern: pairs, ranks: 0-1, op: get, size: 1 KiB, depth: 2, operations: 6}
  - {name: circle, pattern: ring, ranks: [1, 0], op: acc, depth: 4, operations: 8, delay: 1ms}
  - {name: waves, pattern: incast, depth: 4, burst: 2, rest: 100us, operations: 6}
  - name: everyone
    pattern: all-to-all
    depth: 4
    rate: 20k/s
    arrivals: fixed
    operations: 10
    duration: 10min
    mix:
      - {op: put, size: 4k, weight: 3}
      - {op: get_acc, size: 64}
      - fop
      - cas:8:2
  - {name: chance, pattern: random, degree: 1, depth: 4, rate: 1 MB/s, arrivals: poisson, operations: 5}
  - name: listed
    pattern: flows
    flows: [0>1, {from: 1, to: 0}]
    repeat: 2
    two-way: true
    depth: 1
    operations: 3
