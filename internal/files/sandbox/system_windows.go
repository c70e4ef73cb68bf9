package sandbox

import (
	"errors"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/windows"
)

func linkCount(file *os.File) (int, error) {
	var info syscall.ByHandleFileInformation
	err := syscall.GetFileInformationByHandle(syscall.Handle(file.Fd()), &info)
	return int(info.NumberOfLinks), err
}

// isHeld reports whether another program has the file open so that it cannot be replaced, as Excel does.
// A virus scanner lets go within the time that this waits.
func isHeld(path string) bool {
	name, err := windows.UTF16PtrFromString(path)
	if err != nil {
		return false
	}
	const shared = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	for range 20 {
		handle, err := windows.CreateFile(name, windows.DELETE, shared, nil, windows.OPEN_EXISTING, 0, 0)
		if err == nil {
			_ = windows.CloseHandle(handle)
		}
		if !errors.Is(err, windows.ERROR_SHARING_VIOLATION) {
			return false
		}
		time.Sleep(25 * time.Millisecond)
	}
	return true
}
