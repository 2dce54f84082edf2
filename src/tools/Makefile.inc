# oriel-bench and oriel-info. contrib/checks/layers holds them to the public headers.

TOOLS_CPPFLAGS = $(PUBLIC_CPPFLAGS) -I$(srcdir)/src $(JANSSON_CFLAGS) $(YAML_CFLAGS)
BENCH_LIBS = src/tools/libbench.la src/tools/libbare.la src/tools/libcommon.la liboriel.la \
	$(JANSSON_LIBS) $(YAML_LIBS) -ldl -lm

bin_PROGRAMS += oriel-info
dist_man_MANS += docs/man/oriel-info.1
noinst_LTLIBRARIES += src/tools/libcommon.la

if HAVE_BENCH
bin_PROGRAMS += oriel-bench
dist_man_MANS += docs/man/oriel-bench.1
noinst_LTLIBRARIES += src/tools/libbare.la src/tools/libbench.la
endif

oriel_bench_SOURCES = src/tools/bench/main.c
oriel_bench_CPPFLAGS = $(TOOLS_CPPFLAGS)
oriel_bench_LDADD = $(BENCH_LIBS)

oriel_info_CPPFLAGS = $(TOOLS_CPPFLAGS)
oriel_info_LDADD = src/tools/libcommon.la liboriel.la -lm
oriel_info_SOURCES = \
	src/tools/info/main.c \
	src/tools/info/paths.c \
	src/tools/info/paths.h

src_tools_libcommon_la_CPPFLAGS = $(TOOLS_CPPFLAGS)
src_tools_libcommon_la_SOURCES = \
	src/tools/common/field.c \
	src/tools/common/field.h \
	src/tools/common/flags.c \
	src/tools/common/flags.h \
	src/tools/common/job.c \
	src/tools/common/job.h \
	src/tools/common/machine.h \
	src/tools/common/problem.c \
	src/tools/common/problem.h \
	src/tools/common/quantity.c \
	src/tools/common/quantity.h \
	src/tools/common/text.c \
	src/tools/common/text.h \
	src/tools/common/thread.h

# The baseline gets the best code that the compiler has.
src_tools_libbare_la_CPPFLAGS = $(TOOLS_CPPFLAGS)
src_tools_libbare_la_CFLAGS = $(AM_CFLAGS) $(KERNEL_CFLAGS) $(BARE_CFLAGS)
src_tools_libbare_la_SOURCES = src/tools/bench/micro/bare.c src/tools/bench/micro/bare.h

src_tools_libbench_la_CPPFLAGS = $(TOOLS_CPPFLAGS)
src_tools_libbench_la_SOURCES = \
	src/tools/bench/commands.h \
	src/tools/bench/engine/audit.c \
	src/tools/bench/engine/audit.h \
	src/tools/bench/engine/channel.c \
	src/tools/bench/engine/channel.h \
	src/tools/bench/engine/crew.c \
	src/tools/bench/engine/crew.h \
	src/tools/bench/engine/engine.c \
	src/tools/bench/engine/engine.h \
	src/tools/bench/engine/epoch.h \
	src/tools/bench/engine/fabric.c \
	src/tools/bench/engine/fabric.h \
	src/tools/bench/engine/flows.c \
	src/tools/bench/engine/flows.h \
	src/tools/bench/engine/gpu.c \
	src/tools/bench/engine/gpu.h \
	src/tools/bench/engine/histogram.c \
	src/tools/bench/engine/histogram.h \
	src/tools/bench/engine/layout.c \
	src/tools/bench/engine/layout.h \
	src/tools/bench/engine/model.c \
	src/tools/bench/engine/model.h \
	src/tools/bench/engine/noise.c \
	src/tools/bench/engine/noise.h \
	src/tools/bench/engine/operation.h \
	src/tools/bench/engine/outcome.c \
	src/tools/bench/engine/plan.c \
	src/tools/bench/engine/plan.h \
	src/tools/bench/engine/sender.c \
	src/tools/bench/engine/sender.h \
	src/tools/bench/engine/serve.c \
	src/tools/bench/engine/transfer.c \
	src/tools/bench/engine/transfer.h \
	src/tools/bench/engine/values.c \
	src/tools/bench/engine/values.h \
	src/tools/bench/engine/windows.c \
	src/tools/bench/engine/workload.c \
	src/tools/bench/engine/workload.h \
	src/tools/bench/links/links.c \
	src/tools/bench/links/survey.c \
	src/tools/bench/links/survey.h \
	src/tools/bench/micro/catalog.c \
	src/tools/bench/micro/catalog.h \
	src/tools/bench/micro/micro.c \
	src/tools/bench/micro/options.c \
	src/tools/bench/micro/options.h \
	src/tools/bench/micro/pass.c \
	src/tools/bench/micro/pass.h \
	src/tools/bench/micro/rows.c \
	src/tools/bench/micro/rows.h \
	src/tools/bench/micro/stream.c \
	src/tools/bench/micro/stream.h \
	src/tools/bench/micro/sweep.c \
	src/tools/bench/micro/sweep.h \
	src/tools/bench/micro/timing.c \
	src/tools/bench/micro/timing.h \
	src/tools/bench/results/chart.c \
	src/tools/bench/results/chart.h \
	src/tools/bench/results/compare.c \
	src/tools/bench/results/facts.c \
	src/tools/bench/results/facts.h \
	src/tools/bench/results/grid.c \
	src/tools/bench/results/grid.h \
	src/tools/bench/results/input.c \
	src/tools/bench/results/input.h \
	src/tools/bench/results/link_map.c \
	src/tools/bench/results/link_map.h \
	src/tools/bench/results/output.c \
	src/tools/bench/results/output.h \
	src/tools/bench/results/plot.c \
	src/tools/bench/results/profile.c \
	src/tools/bench/results/profile.h \
	src/tools/bench/results/progress.c \
	src/tools/bench/results/progress.h \
	src/tools/bench/results/record.c \
	src/tools/bench/results/record.h \
	src/tools/bench/results/report.c \
	src/tools/bench/results/report.h \
	src/tools/bench/results/saved.c \
	src/tools/bench/results/saved.h \
	src/tools/bench/traffic/describe.c \
	src/tools/bench/traffic/describe.h \
	src/tools/bench/traffic/fields.c \
	src/tools/bench/traffic/fields.h \
	src/tools/bench/traffic/settle.c \
	src/tools/bench/traffic/settle.h \
	src/tools/bench/traffic/summary.c \
	src/tools/bench/traffic/summary.h \
	src/tools/bench/traffic/traffic.c \
	src/tools/bench/traffic/workload_file.c \
	src/tools/bench/traffic/workload_file.h \
	src/tools/bench/traffic/yaml_file.c \
	src/tools/bench/traffic/yaml_file.h \
	src/tools/bench/verify/cases.h \
	src/tools/bench/verify/contention.c \
	src/tools/bench/verify/epochs.c \
	src/tools/bench/verify/progress.c \
	src/tools/bench/verify/round.c \
	src/tools/bench/verify/round.h \
	src/tools/bench/verify/verify.c
