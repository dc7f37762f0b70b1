#nullable enable
#if !UNITY_WEBGL || UNITY_EDITOR
namespace Wire.Runtime
{
    using System.Threading;

    internal static class Background
    {
        /// <summary>Starts a thread that does not keep the program from exiting.</summary>
        public static Thread Start(string name, ThreadStart run)
        {
            var thread = new Thread(run) { Name = name, IsBackground = true };
            thread.Start();
            return thread;
        }
    }
}
#endif
