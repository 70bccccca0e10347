# Debian packages and the PGXN archive, both left in build/.

DISTVERSION = $(shell sed -n 's/^  "version": "\(.*\)",/\1/p' META.json)
DISTNAME = $(EXTENSION)-$(DISTVERSION)

.PHONY: deb dist uninstall-program

deb:
	@packaging/build-deb '$(bindir)'

dist:
	@test -e .git || { echo 'make dist archives the last commit: run it in a git clone' >&2; exit 1; }
	@git diff --quiet HEAD || echo 'warning: uncommitted changes are left out of the archive' >&2
	mkdir -p build
	git archive --prefix=$(DISTNAME)/ --output=build/$(DISTNAME).zip HEAD -- . ':!.ci'

# PGXS installs build/ai-gateway as ai-gateway, but would remove it by its whole path.
uninstall: uninstall-program
uninstall-program:
	rm -f '$(DESTDIR)$(bindir)/ai-gateway'
