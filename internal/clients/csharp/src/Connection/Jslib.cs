#nullable enable
#if UNITY_WEBGL && !UNITY_EDITOR
namespace Wire.Runtime
{
    using System.Runtime.InteropServices;

    /// <summary>The functions of Gamewire.jslib, which describes them.</summary>
    internal static class Jslib
    {
        [DllImport("__Internal")] public static extern int GamewireOpen(string url);
        [DllImport("__Internal")] public static extern int GamewireState(int socket);
        [DllImport("__Internal")] public static extern int GamewireQueued(int socket);
        [DllImport("__Internal")] public static extern void GamewireSend(int socket, byte[] bytes, int count);
        [DllImport("__Internal")] public static extern int GamewireReceive(int socket, byte[] buffer, int size);
        [DllImport("__Internal")] public static extern void GamewireClose(int socket);
    }
}
#endif
