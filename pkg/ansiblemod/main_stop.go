package ansiblemod

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"syscall"
	"time"
)

// watchAfter spares the many tasks that end sooner the thread that watches their output.
const watchAfter = 200 * time.Millisecond

var errCallerGone = errors.New("the program that started the module has gone")

// UntilStopped returns a context that ends on a stop signal, or when nobody is
// left to read output, as [Module.Main] describes. It is for a program that calls
// [Module.Run] itself, and takes over those signals for the rest of the process's life.
// With a nil output, only a signal ends it.
func UntilStopped(output *os.File) context.Context {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) {
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, _ := signal.NotifyContext(context.Background(), signals...)
	// Unless SIGPIPE is asked for, Go ends a process that writes to a closed standard output or error.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	ctx, cancel := context.WithCancelCause(ctx)
	time.AfterFunc(watchAfter, func() {
		if waitForReaderToGo(output) {
			cancel(errCallerGone)
		}
	})
	return ctx
}

// detachAfterPlanning changes the module to start a session of its own once it has its plan.
// Until then it keeps the terminal, on which a credential helper may ask for a code.
func (d *declaration) detachAfterPlanning() {
	plan := d.plan
	if plan == nil {
		return
	}
	d.plan = func(ctx context.Context, params any) (anyPlan, error) {
		planned, err := plan(ctx, params)
		leaveSession()
		return planned, err
	}
}
