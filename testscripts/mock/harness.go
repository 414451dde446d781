package mock

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
)

// Harness stands in for any harness. It prints how it was started, then runs the
// shell command $STUB_RUN in its own place, dies by the signal $STUB_SIGNAL, or
// exits with $STUB_EXIT.
func Harness(name string, args []string) error {
	fmt.Printf("name %s\n%s\n", name, strings.Join(process(args), "\n"))
	script := os.Getenv("STUB_RUN")
	if signal := os.Getenv("STUB_SIGNAL"); signal != "" {
		// Go's runtime handles several signals itself; a shell dies of them.
		script = "kill -s " + quote(signal) + " $$"
	}
	if script == "" {
		status, _ := strconv.Atoi(os.Getenv("STUB_EXIT"))
		os.Exit(status)
	}
	// Otherwise a harness that the command starts would run it again.
	os.Unsetenv("STUB_RUN")
	return syscall.Exec("/bin/sh", append([]string{"sh", "-c", script, name}, args...), os.Environ())
}
