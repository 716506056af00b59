package macro

import "time"

// Limits of the step language. Input beyond one is refused with fault.LimitExceeded.
const (
	// MaxMacroBytes bounds a macro's JSON, and that of inline data.
	MaxMacroBytes = 32 << 20
	// MaxSteps bounds the steps of one macro.
	MaxSteps = 10_000
	// MaxTestBytes bounds the JSON of a test's steps, and that of a reusable action's commands.
	MaxTestBytes = 4 << 20
	// MaxTestSteps bounds the steps of a test. MaxSteps bounds their commands, taken together.
	MaxTestSteps = 1000
	// MaxSentence bounds the characters of a test step's action, and of its expected result.
	MaxSentence = 10_000
	// MaxBlockDepth bounds conditions and loops inside one another.
	MaxBlockDepth = 64
	// MaxWithinDepth bounds the chain of within under one target, and a locator's chain of frames.
	MaxWithinDepth = 8
	// MaxLocators bounds the locators of one target.
	MaxLocators = 32
	// MaxTemplateBytes bounds one template as it is written.
	MaxTemplateBytes = 1 << 20
	// MaxTemplateDepth bounds functions inside one another.
	MaxTemplateDepth = 16
	// MaxNameBytes bounds the name of a variable or a column, with any path that follows it.
	MaxNameBytes = 1024
	// MaxFilledBytes bounds a template once it is filled, and the result of each function in it.
	MaxFilledBytes = 16 << 20
	// MaxTimeoutMs bounds options.timeoutMs: one hour.
	MaxTimeoutMs = 60 * 60 * 1000
	// MaxWaitMs bounds a wait step: one day.
	MaxWaitMs = 24 * 60 * 60 * 1000
	// MaxLoopTurns bounds the turns of one loop.
	MaxLoopTurns = 100_000
	// MaxReadBytes bounds the file of a readRows step, all of which is kept in a variable.
	MaxReadBytes = 4 << 20
	// MaxCallDepth bounds a chain of calls. A macro that calls one other has a depth of 1.
	MaxCallDepth = 16
	// MaxTriggers bounds the triggers of one macro.
	MaxTriggers = 100
	// MaxPatternBytes bounds a regular expression and a URL pattern.
	MaxPatternBytes = 2048
	// MaxHeaders bounds the headers of a request or a mock, and MaxHeaderBytes the value of each.
	MaxHeaders     = 100
	MaxHeaderBytes = 64 << 10
	// MaxResponseBytes bounds the body of the answer to a request, and MaxRedirects the way to it.
	MaxResponseBytes = 4 << 20
	MaxRedirects     = 10
	// MaxMocks bounds the mocks that are in force at once.
	MaxMocks = 200
	// MaxViewportSide bounds a viewport's width and its height.
	MaxViewportSide = 10_000
	// MaxInlineRows bounds the rows of inline data.
	MaxInlineRows = 200_000
	// MaxInlineColumns bounds the columns of inline data.
	MaxInlineColumns = 2000
	// MaxInlineCells bounds rows times columns, since short rows are padded.
	MaxInlineCells = 10_000_000
)

// DefaultTimeout bounds the waiting of a step that sets no options.timeoutMs.
const DefaultTimeout = 10 * time.Second

// MailWaitTimeout takes its place for mailWait, since mail is slow to come.
const MailWaitTimeout = time.Minute
