// All that a Unity client needs to play the live game. In a project, it derives from MonoBehaviour,
// whose engine calls Start, Update and OnDestroy, and the hooks show things on the screen.
using System;
using System.Text;
using Wire;

sealed class LiveClient
{
    public string url = "tcp://localhost:7777";
    [NonSerialized] public string token = ""; // from your login service
    public Action<string> ShowBanner = _ => { }, ShowDialog = _ => { };
    public readonly Client client = new Client(Rpg.Protocol.Instance);

    public void Start()
    {
        client.Credentials = Encoding.UTF8.GetBytes(token);
        client.ReconnectingChanged += reconnecting => ShowBanner(reconnecting ? "Reconnecting..." : "");
        client.On<Rpg.Closing>(notice => ShowBanner($"This server closes in {notice.In.TotalSeconds:0} seconds."));
        client.Closed += why => ShowDialog(why.Reason == Reason.Kicked ? why.Text : why.Message);
        _ = client.ConnectAsync(url); // Closed also reports a failure to connect
    }

    public void Update() => client.Poll();

    public void OnDestroy() => client.Dispose();
}
