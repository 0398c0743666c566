package launchconfig

// StandsIn reports whether a template's name is that of a stand-in for a launch configuration.
func StandsIn(template string) bool { return mapped(template) }
