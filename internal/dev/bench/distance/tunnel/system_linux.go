package tunnel

import (
	"errors"
	"fmt"
	"net"
	"net/netip"
	"os"
	"os/exec"
	"runtime"
	"syscall"

	"golang.org/x/sys/unix"
)

// insideVariable is set in the environment of the copy that Isolate starts.
const insideVariable = "GAMEWIRE_TUNNEL_INSIDE"

// Isolate moves the program to a new network namespace. Call it first in main. A process with
// several threads cannot enter a new user namespace, so Isolate runs the program again inside
// one, and exits with that copy's status. It returns nil only in the copy.
func Isolate() error {
	if os.Getenv(insideVariable) != "" {
		return confirmIsolation()
	}
	child := exec.Command("/proc/self/exe", os.Args[1:]...)
	child.Env = append(os.Environ(), insideVariable+"=1")
	child.Stdout, child.Stderr = os.Stdout, os.Stderr
	child.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  syscall.CLONE_NEWUSER | syscall.CLONE_NEWNET,
		UidMappings: []syscall.SysProcIDMap{{HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{HostID: os.Getgid(), Size: 1}},
		Pdeathsig:   syscall.SIGKILL,
	}
	runtime.LockOSThread() // that signal is sent when the starting thread ends
	err := child.Run()
	if child.ProcessState == nil {
		return fmt.Errorf("tunnel: making a network namespace: %w", explain(err))
	}
	os.Exit(child.ProcessState.ExitCode())
	return nil
}

// confirmIsolation does not take the environment's word. In a new namespace, nothing is up.
func confirmIsolation() error {
	interfaces, err := net.Interfaces()
	if err != nil {
		return err
	}
	for _, i := range interfaces {
		if i.Flags&net.FlagUp != 0 {
			return fmt.Errorf("tunnel: %s is up, so this network namespace is not a new one", i.Name)
		}
	}
	isolated.Store(true)
	return nil
}

func explain(err error) error {
	if errors.Is(err, os.ErrPermission) {
		return fmt.Errorf("%w (this needs user namespaces and /dev/net/tun; on Ubuntu, set the sysctl kernel.apparmor_restrict_unprivileged_userns to 0)", err)
	}
	return err
}

// SetCongestionControl chooses the algorithm of a TCP connection, such as "cubic".
func SetCongestionControl(conn *net.TCPConn, name string) error {
	raw, err := conn.SyscallConn()
	if err != nil {
		return err
	}
	var setErr error
	err = raw.Control(func(fd uintptr) {
		setErr = unix.SetsockoptString(int(fd), unix.IPPROTO_TCP, unix.TCP_CONGESTION, name)
	})
	if setErr != nil {
		return fmt.Errorf("tunnel: choosing %s, which needs the kernel module tcp_%[1]s: %w", name, setErr)
	}
	return err
}

// openDevice returns a new tun device, from which the packets that local sends to remote are read.
func openDevice(local, remote netip.Addr) (*os.File, error) {
	device, err := unix.Open("/dev/net/tun", unix.O_RDWR|unix.O_NONBLOCK|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, fmt.Errorf("tunnel: opening /dev/net/tun: %w", explain(err))
	}
	if err := configure(device, local, remote); err != nil {
		unix.Close(device)
		return nil, fmt.Errorf("tunnel: setting up a tun device: %w", explain(err))
	}
	return os.NewFile(uintptr(device), "tun"), nil
}

func configure(device int, local, remote netip.Addr) error {
	request, err := unix.NewIfreq("tun%d") // the system fills in the number
	if err != nil {
		return err
	}
	request.SetUint16(unix.IFF_TUN | unix.IFF_NO_PI)
	if err := unix.IoctlIfreq(device, unix.TUNSETIFF, request); err != nil {
		return err
	}
	socket, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer unix.Close(socket)
	setAddress := func(kind uint, address netip.Addr) error {
		if err := request.SetInet4Addr(address.AsSlice()); err != nil {
			return err
		}
		return unix.IoctlIfreq(socket, kind, request)
	}
	if err := setAddress(unix.SIOCSIFADDR, local); err != nil {
		return err
	}
	if err := setAddress(unix.SIOCSIFDSTADDR, remote); err != nil {
		return err
	}
	request.SetUint16(unix.IFF_UP)
	return unix.IoctlIfreq(socket, unix.SIOCSIFFLAGS, request)
}
