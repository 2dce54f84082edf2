# Many keys in use at once, which strains a network card's caches. On 3 ranks or more:
#   UCX_RCACHE_ENABLE=n prterun -n 3 oriel-bench traffic --workload registrations.yaml
memory:
  context: flow
  registration: dedicated
  registrations: 16
  slots: 64

patterns:
  - flows:
      - {from: 1, to: 0}
      - {from: 2, to: 0}
    repeat: 2
    two-way: true
    size: 4 KiB
    depth: 32
    operations: 100k
