package check

// Package studio reports these while it reads a project's files.
var (
	manifest = &Rule{
		Name: "manifest", Level: Error, Required: true,
		Finds: "A fault in fluig.toml.",
		Why:   "Nothing is sent, since the settings are not known.",
		Fix:   "Correct the line.",
	}
	unreadable = &Rule{
		Name: "unreadable", Level: Error, Required: true,
		Finds: "A file that cannot be read or decoded, or a script over 4 MiB.",
		Why:   "Nothing is sent, since its text is not known.",
		Fix:   "Save it as UTF-8, or set its encoding under `[encodings]` in fluig.toml.",
	}
	emptyScript = &Rule{
		Name: "empty-script", Level: Error, Required: true,
		Finds: "A blank dataset, mechanism or global event.",
		Why:   "It cannot be saved.",
		Fix:   "Write it, or remove the file.",
	}
	duplicateID = &Rule{
		Name: "duplicate-id", Level: Error, Required: true,
		Finds: "Two files or folders for one dataset, form, process or form file.",
		Why:   "One would replace the other.",
		Fix:   "Remove one, or list it under `ignore` in fluig.toml.",
	}
	malformedXML = &Rule{
		Name: "malformed-xml", Level: Error, Required: true,
		Finds: "A definition, diagram or picture that cannot be read.",
		Why:   "It cannot be imported.",
		Fix:   "Restore the file, or save it again in Studio.",
	}
	staleXML = &Rule{
		Name: "stale-xml", Level: Error, Required: true,
		Finds: "An `.ecm30.xml` whose id, states or links differ from its `.process`. As a warning, any other difference.",
		Why:   "The server would get a process other than the one that is drawn.",
		Fix:   "Do what the message says: it depends on which of the two is right.",
	}
	processSource = &Rule{
		Name: "process-source", Level: Error, Required: true,
		Finds: "A diagram or YAML file that is the source of a process, and cannot be built. As a warning, a branch that leads nowhere.",
		Why:   "There is no definition to send.",
		Fix:   "Correct the line, or name another source in fluig.toml.",
	}
	form = &Rule{
		Name: "form", Level: Error, Required: true,
		Finds: "A main page with no `<form>`. As warnings: a form that nothing identifies, or whose main page is not known, and a process whose form is not known.",
		Why:   "The form is refused, or a deploy cannot tell which one is meant.",
		Fix:   "Add the setting that the message names to fluig.toml.",
	}
	missingFile = &Rule{
		Name: "missing-file", Level: Error, Required: true,
		Finds: "A main page that is absent. As a warning, a task's script that is absent.",
		Why:   "The form is refused, or the task has nothing to run.",
		Fix:   "Add the file, or correct its name.",
	}
	fileName = &Rule{
		Name: "file-name", Level: Warning,
		Finds: "A file in `workflow/scripts` that is not named `PROCESS.EVENT.js`.",
		Why:   "It is not deployed.",
		Fix:   "Rename it.",
	}
	unusedFile = &Rule{
		Name: "unused-file", Level: Warning,
		Finds: "A file that belongs to no artifact.",
		Why:   "It is not deployed.",
		Fix:   "Remove it, or list it under `ignore` in fluig.toml.",
	}
)
