// Package check reads playbooks, roles and task files without running them, and reports what a run would meet.
//
// It follows plays into their roles and includes as Ansible does, since a task's meaning depends on the
// collections and module_defaults around it. A false alarm is worse than a miss: what only a run can know is no error.
package check

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/ansiblego/ansible-go-aws/internal/check/installed"
	"github.com/ansiblego/ansible-go-aws/internal/check/source"
	"github.com/ansiblego/ansible-go-aws/internal/differences"
	"github.com/ansiblego/ansible-go-aws/pkg/ansiblemod"
)

// checker holds the state of one check. The paths in it are absolute, with links resolved.
type checker struct {
	ansible installed.Ansible
	index   *installed.Index
	result  *Result
	// ignoresInvalidKeywords says that Ansible only warns of a keyword that a task of that kind cannot have.
	ignoresInvalidKeywords bool

	files map[string]*source.File
	// names holds the files that the command line leads to, each with its path as the user would write it.
	names   map[string]string
	workDir string
	// links holds, for each file, the links to it that the command line leads to.
	links map[string][]string

	// visits holds, for each file, the scopes in which it has been checked.
	visits map[string]map[string]bool
	// matches holds the task files for each pattern of a templated include, and guessed the scopes in which that was followed.
	matches map[string][]string
	guessed map[string]bool
	// open lists the files that are being checked, outermost first.
	open []openFile
	// lists and checked hold the lists of tasks, and the AWS tasks, that have been checked.
	lists   map[listKey]bool
	checked map[taskKey]bool
	// inspectors holds the Inspector of each module that has been used, by its name.
	inspectors map[string]func(ansiblemod.Task) ansiblemod.Inspection
	// connecting says, by module, whether it takes the connection options.
	connecting  map[string]bool
	differences differences.List
	// keysRead holds, for each file that was searched, the pairs such as "result.msg" that it mentions.
	keysRead map[string]map[string]bool
}

// Run checks files and directories. If findAnsible fails, it checks what it can without Ansible.
func Run(paths []string, findAnsible func() (installed.Ansible, error)) *Result {
	workDir, _ := os.Getwd()
	c := &checker{
		result:     &Result{},
		files:      map[string]*source.File{},
		names:      map[string]string{},
		links:      map[string][]string{},
		workDir:    realPath(workDir),
		visits:     map[string]map[string]bool{},
		lists:      map[listKey]bool{},
		matches:    map[string][]string{},
		guessed:    map[string]bool{},
		checked:    map[taskKey]bool{},
		keysRead:   map[string]map[string]bool{},
		inspectors: map[string]func(ansiblemod.Task) ansiblemod.Inspection{},
		connecting: map[string]bool{},
	}
	var asking errgroup.Group
	asking.Go(func() (err error) { // Ansible takes longer to start than most projects take to read
		c.ansible, err = findAnsible()
		return err
	})
	found := c.findFiles(paths)
	c.readAll(found)
	c.loadDifferences()
	if err := asking.Wait(); err != nil {
		c.result.NoAnsible = err.Error()
	}
	c.result.AnsibleVersion = c.ansible.Version
	c.ignoresInvalidKeywords = installed.IgnoresInvalidKeywords()
	c.index = installed.NewIndex(c.ansible)

	c.checkAll(found)
	c.result.sort()
	return c.result
}

// checkAll checks each file in the widest setting that is known for it: through a playbook,
// or else through a role or a task file that includes it, or else alone.
func (c *checker) checkAll(found []foundFile) {
	var taskFiles []string
	for _, file := range found {
		switch c.classify(file) {
		case playbook:
			// Ansible looks for roles and includes beside a link, not beside its target.
			for _, link := range c.links[file.path] {
				c.checkPlaybook(link, nil)
			}
			if c.links[file.path] == nil {
				c.checkPlaybook(file.path, nil)
			}
		case taskFile, roleMeta:
			taskFiles = append(taskFiles, file.path)
		}
	}
	included := c.includedNames(taskFiles)
	for _, takeIncluded := range []bool{false, true} {
		for _, path := range taskFiles {
			if c.visits[path] == nil && included[filepath.Base(path)] == takeIncluded {
				c.checkAlone(path)
			}
		}
	}
}

// checkAlone checks a file that no playbook has reached.
func (c *checker) checkAlone(path string) {
	s := scope{Place: installed.Place{Dir: filepath.Dir(path)}}
	role := roleOf(path)
	if role != "" {
		s.Dir = role
		s = c.enterRole(role, s, nil)
	}
	if !isRoleMeta(path) {
		c.checkTaskFile(path, s, nil)
	}
}

func (c *checker) readAll(found []foundFile) {
	files := make([]*source.File, len(found))
	var reading errgroup.Group
	reading.SetLimit(runtime.GOMAXPROCS(0))
	for i, file := range found {
		reading.Go(func() error {
			files[i] = source.Read(file.path)
			return nil
		})
	}
	_ = reading.Wait() // a file keeps its own problem
	for i, file := range found {
		c.files[file.path] = files[i]
	}
}

func (c *checker) read(path string) *source.File {
	if c.files[path] == nil {
		c.files[path] = source.Read(path)
	}
	return c.files[path]
}

// shown returns a file's path for the report.
func (c *checker) shown(path string) string {
	if name, ok := c.names[path]; ok {
		return name
	}
	return strings.TrimPrefix(path, c.workDir+"/")
}

// realPath returns the absolute path with links resolved, as far as that can be done.
func realPath(path string) string {
	path = installed.Absolute(".", path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}
