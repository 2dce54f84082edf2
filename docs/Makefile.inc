# Not the whole directory, in which the examples are built.
EXTRA_DIST += docs/Doxyfile $(srcdir)/docs/*.md $(srcdir)/docs/examples/*.[ch] \
	$(srcdir)/docs/examples/*.yaml

# The API reference, which Doxygen makes from the public headers: man pages, and `make html`.

# $(run_doxygen) takes further lines of configuration on its standard input.
run_doxygen = { cat $(srcdir)/docs/Doxyfile -; printf '%s\n' 'PROJECT_NUMBER = $(VERSION)' \
	'INPUT = "$(abs_srcdir)/include/oriel"' 'STRIP_FROM_INC_PATH = "$(abs_srcdir)/include"' \
	'STRIP_FROM_PATH = "$(abs_srcdir)/include"' 'OUTPUT_DIRECTORY = reference'; } | $(DOXYGEN) -

if HAVE_DOXYGEN
reference_pages = reference/man/man3
reference_stamp = reference/stamp
else
reference_pages = $(srcdir)/docs/man/man3
reference_stamp =
endif

# Doxygen also makes a page for each field of a struct, and log(3) is taken.
reference/stamp: $(pkginclude_HEADERS) docs/Doxyfile Makefile
	$(AM_V_GEN)rm -rf reference/man && echo 'GENERATE_MAN = YES' | $(run_doxygen)
	$(AM_V_at)find reference/man -type f ! -iname 'oriel*' -delete && touch $@

all-local: $(reference_stamp)
html-local: html-reference
install-data-local: install-reference
uninstall-local: uninstall-reference
dist-hook: dist-reference
clean-local: clean-reference

.PHONY: html-reference install-reference uninstall-reference dist-reference clean-reference

html-reference:
	@test '$(DOXYGEN)' != no || { echo 'install doxygen, and configure again' >&2; exit 1; }
	$(AM_V_GEN)echo 'GENERATE_HTML = YES' | $(run_doxygen)

install-reference: $(reference_stamp)
	if test -d $(reference_pages); then \
	    $(MKDIR_P) '$(DESTDIR)$(mandir)/man3' && \
	    $(INSTALL_DATA) $(reference_pages)/*.3 '$(DESTDIR)$(mandir)/man3'; \
	fi

uninstall-reference: $(reference_stamp)
	for page in $(reference_pages)/*.3; do \
	    rm -f '$(DESTDIR)$(mandir)/man3/'"$${page##*/}" || exit; \
	done

dist-reference: $(reference_stamp)
	if test -d $(reference_pages); then \
	    cp -R $(reference_pages) '$(distdir)/docs/man/man3'; \
	else \
	    echo 'warning: without doxygen, the tarball has no man pages for the API' >&2; \
	fi

clean-reference:
	rm -rf reference
