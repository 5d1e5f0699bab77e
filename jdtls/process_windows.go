package jdtls

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

func residentBytes(pid int) int64 {
	child, err := windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(pid))
	if err != nil {
		return 0
	}
	defer func() { _ = windows.CloseHandle(child) }()
	var counters struct { // PROCESS_MEMORY_COUNTERS
		size, pageFaults           uint32
		peakWorkingSet, workingSet uintptr
		_                          [6]uintptr
	}
	_, _, _ = windows.NewLazySystemDLL("kernel32.dll").NewProc("K32GetProcessMemoryInfo").
		Call(uintptr(child), uintptr(unsafe.Pointer(&counters)), unsafe.Sizeof(counters))
	return int64(counters.workingSet)
}
