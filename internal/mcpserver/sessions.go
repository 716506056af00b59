package mcpserver

import "rote/internal/dispatch"

func sessionTools() []tool {
	type service = dispatch.Service
	return []tool{
		{
			name: "open_browser_session", toolset: Tests, effect: acts, action: dispatches((*service).OpenSession),
			about: "Open a browser to try a test's commands one at a time: on a runner or, with no server, here. Answers with the page, as get_browser_command does; " +
				"if a step of the test fails, the session is open there. It closes after 10 idle minutes, and after 30 in any case.",
		},
		{
			name: "send_browser_command", toolset: Tests, effect: acts, action: dispatches((*service).SendCommand),
			about: "Send a session one command, once the last has ended. It is never repaired, and if it fails the page stays where it is. " +
				`Its target may be {"ref": "e12"}, and the answer then has the target to save.`,
		},
		{
			name: "get_browser_command", toolset: Tests, effect: reads, action: dispatches((*service).GetCommand),
			about: "Wait for a command. Gives its status (pending, done or failed), the variables stored so far, any error, and a snapshot of the page.",
		},
		{
			name: "close_browser_session", toolset: Tests, effect: acts, action: dispatches((*service).CloseSession),
			about: "End a session and run its test's cleanups. Do so when you are done: its runner takes no tests until then.",
		},
	}
}
