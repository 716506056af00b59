package mcpserver

func browserTools() []tool {
	return []tool{
		{
			name: "open-tab", title: "Open a tab", toolset: Browser, effect: moves, action: does(openTab),
			about: "Open a URL in a new tab, which becomes the active one, and give its tabId.",
		},
	}
}
