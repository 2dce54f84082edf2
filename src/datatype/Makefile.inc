liboriel_core_la_SOURCES += \
	src/datatype/builder.c \
	src/datatype/builder.h \
	src/datatype/construct.c \
	src/datatype/copy.c \
	src/datatype/cursor.h \
	src/datatype/datatype.c \
	src/datatype/datatype.h \
	src/datatype/describe.c \
	src/datatype/draft.c \
	src/datatype/draft.h \
	src/datatype/element.c \
	src/datatype/element.h \
	src/datatype/element_table.h \
	src/datatype/half.h \
	src/datatype/isa.h \
	src/datatype/kernel.c \
	src/datatype/layout.c \
	src/datatype/layout.h \
	src/datatype/pack.c \
	src/datatype/predefined.c \
	src/datatype/rows.c \
	src/datatype/rows.h \
	src/datatype/run.c \
	src/datatype/run.h \
	src/datatype/walk.c \
	src/datatype/walk.h
