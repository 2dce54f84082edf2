# What do bulk writes cost a small request? Three patterns at once, on 4 ranks or more:
#   prterun -n 4 oriel-bench traffic --workload mixed.yaml
seed: 7

patterns:
  - name: bulk writes
    pattern: ring
    size: 256 KiB
    depth: 4
    duration: 500ms

  # An open loop: latency counts from when each operation was due.
  - name: lookups
    pattern: random
    degree: 2
    rate: 2k/s
    arrivals: poisson
    duration: 500ms
    mix:
      - {op: get, size: 512, weight: 9}
      - {op: fop, weight: 1}

  - name: probe
    pattern: pingpong
    ranks: [0, 3]
    delay: 100ms
    duration: 300ms
