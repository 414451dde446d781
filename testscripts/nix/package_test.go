package nix

import (
	"flag"
	"os"
	"os/exec"
	"strings"
	"testing"
)

var update = flag.Bool("update", false, "write the current vendorHash into nix/package.nix")

// vendored returns a machine whose flake builds the tool from source, and the
// directory that buildGoModule would fetch for it.
func vendored(t *testing.T) (m *machine, dir string) {
	t.Parallel()
	m = newMachine(t, newNix)
	m.flake(`let from = pkgs: (agentpack.overlays.default pkgs pkgs).agentpack; in {
		default = from pkgs.fromSource;
		cross = from (pkgs // { buildGoModule = a: a; stdenv = pkgs.stdenv // { hostPlatform.system = "riscv64-linux"; }; });
	}`)
	dir = m.path(m.sh("nix eval --raw .#default.name") + "-go-modules")
	m.sh("cp -r $(nix eval --raw .#default.src) $WORK/source")
	cmd := exec.Command("go", "mod", "vendor", "-o", dir)
	cmd.Dir, cmd.Env = m.path("source"), append(os.Environ(), "GOPROXY=off")
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("go mod vendor: %v\n%s", err, out)
	}
	return m, dir
}

// The hash changes when a package is first imported, even if go.sum does not.
func TestVendorHash(t *testing.T) {
	m, dir := vendored(t)
	have, want := m.sh("nix eval --raw .#default.vendorHash"), m.sh("nix hash path "+dir)
	if !*update && have != want {
		t.Fatalf("vendorHash should be %s: run `go test ./testscripts/nix -run VendorHash -update`", want)
	} else if have != want {
		const file = "../../nix/package.nix"
		text, err := os.ReadFile(file)
		m.check(err)
		m.check(os.WriteFile(file, []byte(strings.Replace(string(text), have, want, 1)), 0o666))
	}
}

func TestPackage(t *testing.T) {
	m, dir := vendored(t)
	paths, err := exec.Command("go", "env", "GOROOT", "GOCACHE").Output()
	m.check(err)
	m.sh("nix-store --add " + dir + "; nix build --extra-sandbox-paths '" + strings.Join(strings.Fields(string(paths)), " ") + "'")
	m.sh("result/bin/agentpack --version", "agentpack "+m.sh("nix eval --raw .#default.version")+"\n")
	m.sh("cat result/share/man/man1/agentpack.1", ".TH")
	m.sh("cat result/share/zsh/site-functions/_agentpack", "#compdef agentpack")
	m.sh("cat result/share/bash-completion/completions/agentpack", "complete")
	m.sh("cat result/share/fish/vendor_completions.d/agentpack.fish", "complete")
	m.sh("nix eval --raw .#cross.postInstall", "!agentpack")
	m.sh("find $WORK/source", "launcher.sh.in", "!_test.go", "!testscripts", "!docs/", "!.nix\n")
}
