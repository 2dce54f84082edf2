liboriel_core_la_SOURCES += \
	src/datatype/construct.c \
	src/datatype/copy.c \
	src/datatype/datatype.c \
	src/datatype/datatype.h \
	src/datatype/describe.c \
	src/datatype/element.c \
	src/datatype/element.h \
	src/datatype/element_table.h \
	src/datatype/half.h \
	src/datatype/kernel.c \
	src/datatype/layout.c \
	src/datatype/layout.h \
	src/datatype/pause.h \
	src/datatype/rows.c \
	src/datatype/rows.h \
	src/datatype/run.c \
	src/datatype/run.h \
	src/datatype/walk.c \
	src/datatype/walk.h
