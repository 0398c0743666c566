// Package preview carries check mode from one task of an Ansible run to the next.
//
// A task in check mode writes nothing to AWS. It leaves records of what AWS would show
// afterwards, with [Keep] and [Delete]. In later tasks in check mode, the finders lay those
// records over what AWS answers, with [Kind.Lookup] and [Over]. So a module plans as it
// would in the real run, without knowing that it is in check mode.
//
// A real task sees no record, and drops the records of the things that it manages. From
// then on, check mode reads those things from AWS again.
//
// The records are in the run's private state. A task that has none sees only AWS.
package preview
