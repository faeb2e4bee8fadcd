# Each target installs what it needs in vscode/node_modules. They need Node.js 20 or later.
NPM := npm --prefix vscode
INSTALLED := vscode/node_modules/.installed

.PHONY: vsix test clean

# Writes vscode/cwp.vsix.
vsix: $(INSTALLED)
	cp ../LICENSE vscode/LICENSE
	$(NPM) run package

# The TextMate scopes, and the extension's own code.
test: $(INSTALLED)
	$(NPM) test

clean:
	rm -rf vscode/node_modules vscode/dist vscode/LICENSE vscode/cwp.vsix

$(INSTALLED): vscode/package.json
	$(NPM) install --no-package-lock --no-audit --no-fund --ignore-scripts
	touch $@
