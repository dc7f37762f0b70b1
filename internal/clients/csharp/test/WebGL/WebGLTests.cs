// What only a WebGL build does. .ci/webgl compiles this with UNITY_WEBGL.
#nullable enable
using System.Threading.Tasks;
using Wire;
using static Harness;

static class WebGLTests
{
    public static void TcpFailsAndSaysWhatToUse()
    {
        foreach (string url in new[] { "tcp://127.0.0.1:7777", "tls://127.0.0.1:7777" })
        {
            using var client = new Client(WebGL.Protocol.Instance);
            Task connecting = client.ConnectAsync(url);
            client.Poll();
            Equal("Lost: a browser has no TCP; in WebGL, connect to a ws:// or wss:// URL", connecting.Exception?.InnerException?.Message);
            Equal(TaskStatus.RanToCompletion, client.Completion.Status);
        }
    }
}
