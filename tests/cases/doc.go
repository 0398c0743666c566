// Package cases runs the shared tests on every case of every module, in process,
// against the fake account. The cases are in modules/NAME/testdata/cases.yml,
// and docs/testing.md gives their format.
package cases
