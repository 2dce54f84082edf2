#!/bin/bash
# verify passes where all is well, and names each failure where it is not.
# shellcheck source=test/tools/common.sh
source "${top_srcdir:?}/test/tools/common.sh"
needs jq

refused "'barrier' is not one of flush, " verify --case barrier
expect 2 "banana" "$bench" verify -d banana
expect 2 "nothing to check" "$bench" verify --case progress
"$bench" verify -w shared --case lock >out
has out '^# Passed: ranks 1, hosts 1, operations 76, failures 0$'

"$bench" verify -w shared --case lock --format csv >out
has out '^name,operations,failures,paths,verdict$' "^verdict,,,,\"$HOSTNAME has UCX "

needs_launcher
batch 2 <<<"0 none verify --format json"
holds out '.complete and .test == "verify" and (.rows[-1].verdict | startswith("Passed: ranks 2,"))
    and (.rows[:-1] | length == 6 * 8 + 6 and all(.operations > 0 and .failures == 0 and .paths != ""))
    and (.devices[0] | test("has UCX [0-9].*tcp/lo")) and (.versions.pmix | test("[0-9]"))'

# Each line names the operation and both hosts.
batch 2 <<END
1 short verify -w shared --case fence
1 silent verify -w shared --case flush
1 spill verify -w shared --case lock
1 mute verify -w shared --case lock_all
1 short verify -w allocate --case contention
1 lose verify -w allocate --case contention
END
ends="from $HOSTNAME \(rank 0\) to $HOSTNAME \(rank 1\) failed"
has out "^# Failure in shared: fence: the check of get of 160000 bytes $ends: .*offset 159999 the result" \
    "^# Failure in shared: fence: the check of acc of 8 bytes $ends: .*own memory" \
    "^# Failure in shared: flush: the check of notify of 8 bytes $ends: the target took 0 notices, not 1$" \
    "^# Failure in shared: lock: the check of put of 1024 bytes with gaps $ends" \
    "^# Failure in shared: lock_all: 50 operations raised the counters of $HOSTNAME \(rank 1\) by 40$" \
    "^# Failure in allocate: contention: from the ranks of $HOSTNAME, the [a-z ]+ at $HOSTNAME \(rank 0\) is" \
    '^# Failure in allocate: contention: .* the count under an exclusive lock at'
same "verdicts" "$(wc -l <commands)" "$(grep -c '^# Failed: ' out)"

# Over TCP with no progress thread, all works but for a target that computes.
ORIEL_SHARED_MEMORY=0 UCX_TLS=tcp,self ORIEL_PROGRESS=off batch 2 <<END
0 none verify -w create --case pscw
2 none verify -w shared
1 none verify -w create --case progress
END
has out '^create: pscw .* 0 direct; message over tcp/lo$' '^shared .*skipped, as ORIEL_SHARED_MEMORY is false' \
    '^# Failure in create: progress: .*while the target computed; ORIEL_PROGRESS is off$'

# A hang, and an error of the library's, end the run with the case and the host.
echo "0 hang verify -w shared --timeout 1s" >commands
expect 1 "shared: flush, on $HOSTNAME (rank 0): this did not end within 1 s;" \
    "$top_builddir/test/tools/batch" commands
echo "0 astray verify -w shared --case pscw" >commands
expect 1 "shared: pscw, on $HOSTNAME (rank 0): oriel_put_notify" "$top_builddir/test/tools/batch" commands
