// Takes the place of src/Connection/Jslib.cs, so that the client script can play the WebGL client
// without Unity. It passes each call to the real Gamewire.jslib, which host.mjs runs in Node.
#nullable enable
namespace Wire.Runtime
{
    using System;
    using System.Diagnostics;

    static class Jslib
    {
        static readonly Process host = Process.Start(new ProcessStartInfo("node", Environment.GetEnvironmentVariable("JSLIB_HOST")!)
        {
            RedirectStandardInput = true,
            RedirectStandardOutput = true,
        })!;

        public static int GamewireOpen(string url) => Call(nameof(GamewireOpen), System.Text.Encoding.UTF8.GetBytes(url + "\0"), 0);

        public static int GamewireState(int socket) => Call(nameof(GamewireState), default, socket);

        public static int GamewireQueued(int socket) => Call(nameof(GamewireQueued), default, socket);

        public static void GamewireSend(int socket, byte[] bytes, int count) => Call(nameof(GamewireSend), bytes.AsSpan(0, count), socket, 0, count);

        public static int GamewireReceive(int socket, byte[] buffer, int size)
        {
            int count = Call(nameof(GamewireReceive), default, socket, 0, size);
            Convert.FromBase64String(host.StandardOutput.ReadLine()!).CopyTo(buffer, 0);
            return count;
        }

        public static void GamewireClose(int socket) => Call(nameof(GamewireClose), default, socket);

        // The host puts memory at the address 0, and calls the function.
        static int Call(string name, ReadOnlySpan<byte> memory, params int[] arguments)
        {
            host.StandardInput.WriteLine(name + " " + Convert.ToBase64String(memory) + " " + string.Join(" ", arguments));
            return int.Parse(host.StandardOutput.ReadLine()!);
        }
    }
}
