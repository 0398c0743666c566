//go:build unix

package runstate

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"hash/fnv"
	"io"
	"os"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// variable holds the file's descriptor and its mark, as in "7:3fa9…".
const variable = "ANSIBLEGO_RUN_STATE"

// The file holds a mark, then the offset and size of the entries, and somewhere after that the entries as JSON.
const (
	markSize   = 32
	extentSize = 16
	headerSize = markSize + extentSize
)

// inherited is taken over at start-up, before the process can have a child to leak it to.
var inherited = inherit()

func inherit() store {
	number, mark, _ := strings.Cut(os.Getenv(variable), ":")
	descriptor, err := strconv.Atoi(number)
	if err != nil {
		return nil
	}
	_ = os.Unsetenv(variable)

	// The variable may have outlived the descriptor, whose number now belongs to another file.
	found := make([]byte, markSize)
	if _, err := unix.Pread(descriptor, found, 0); err != nil || string(found) != mark {
		return nil
	}
	unix.CloseOnExec(descriptor)
	return &file{content: os.NewFile(uintptr(descriptor), "run state"), descriptor: uintptr(descriptor)}
}

// file is a store for many processes. They share one position in it, so each read and write names its own.
type file struct {
	content interface {
		io.ReaderAt
		io.WriterAt
	}
	descriptor uintptr
	// goroutines is needed because a POSIX lock belongs to a whole process.
	goroutines namedLocks
}

// extent returns where the entries lie. A new file has none.
func (f *file) extent() (offset, size int64, err error) {
	extent := make([]byte, extentSize)
	_, err = f.content.ReadAt(extent, markSize)
	if errors.Is(err, io.EOF) {
		return headerSize, 0, nil
	}
	offset = int64(binary.BigEndian.Uint64(extent))
	size = int64(binary.BigEndian.Uint64(extent[8:]))
	return max(offset, headerSize), size, err
}

func (f *file) load() (map[string][]byte, error) {
	entries := map[string][]byte{}
	offset, size, err := f.extent()
	if err != nil || size == 0 {
		return entries, err
	}
	text := make([]byte, size)
	if _, err := f.content.ReadAt(text, offset); err != nil {
		return nil, err
	}
	err = json.Unmarshal(text, &entries)
	return entries, err
}

// save writes the new entries beside the old ones, and only then points to them.
// So a writer that is killed halfway has changed nothing.
func (f *file) save(entries map[string][]byte) error {
	text, err := json.Marshal(entries)
	if err != nil {
		return err
	}
	oldOffset, oldSize, err := f.extent()
	if err != nil {
		return err
	}
	offset, size := int64(headerSize), int64(len(text))
	if offset+size > oldOffset { // no room before the old ones
		offset = oldOffset + oldSize
	}
	if _, err := f.content.WriteAt(text, offset); err != nil {
		return err
	}
	extent := binary.BigEndian.AppendUint64(nil, uint64(offset))
	extent = binary.BigEndian.AppendUint64(extent, uint64(size))
	_, err = f.content.WriteAt(extent, markSize)
	return err
}

// lock takes a POSIX lock on a byte that the name picks, far beyond the file's end.
// It asks again and again, because the system's own wait cannot be cancelled.
func (f *file) lock(ctx context.Context, name string) (func(), error) {
	release, err := f.goroutines.lock(ctx, name)
	if err != nil {
		return nil, err
	}
	hash := fnv.New64a()
	hash.Write([]byte(name))
	region := unix.Flock_t{Type: unix.F_WRLCK, Start: int64(hash.Sum64() >> 2), Len: 1}
	unlock := func() {
		region.Type = unix.F_UNLCK
		_ = unix.FcntlFlock(f.descriptor, unix.F_SETLK, &region)
		release()
	}

	const longestPause = 10 * time.Millisecond
	for pause := 200 * time.Microsecond; ; pause = min(2*pause, longestPause) {
		err := unix.FcntlFlock(f.descriptor, unix.F_SETLK, &region)
		if err == nil {
			return unlock, nil
		}
		if !errors.Is(err, unix.EAGAIN) && !errors.Is(err, unix.EACCES) {
			release()
			return nil, err
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			release()
			return nil, ctx.Err()
		}
	}
}
