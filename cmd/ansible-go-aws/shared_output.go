package main

import (
	"context"
	"os"
	"sync"
	"time"

	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// parentPoll is how often a command whose reader has gone looks whether its parent has too.
const parentPoll = 250 * time.Millisecond

// sharedOutput is standard error when it goes where the result does, as after 2>&1.
//
// A module stops when nobody is left to read its result. But in `2>&1 | head -1` our own progress
// line makes the reader go, and must not end a rollout. So once a line has been written,
// the module stops only if the program that started it has gone too.
type sharedOutput struct {
	file *os.File

	mutex   sync.Mutex
	written bool
}

func sameFile(a, b *os.File) bool {
	infoA, errA := a.Stat()
	infoB, errB := b.Stat()
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

func (s *sharedOutput) Write(text []byte) (int, error) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	n, err := s.file.Write(text)
	if n > 0 {
		s.written = true
	}
	return n, err
}

func (s *sharedOutput) wasWritten() bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.written
}

// untilStopped is [ansiblemod.UntilStopped] with that exception.
func (s *sharedOutput) untilStopped() context.Context {
	parent := os.Getppid()
	ctx, cancel := context.WithCancelCause(ansiblemod.UntilStopped(nil))
	unread := ansiblemod.UntilStopped(s.file)
	context.AfterFunc(unread, func() {
		for s.wasWritten() && os.Getppid() == parent {
			time.Sleep(parentPoll)
		}
		cancel(context.Cause(unread))
	})
	return ctx
}
