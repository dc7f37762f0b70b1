// The Unity client of the hello game. In a project, it derives from MonoBehaviour, whose
// engine calls Start, Update and OnDestroy, and the hooks draw and read the keys.
using System;
using System.Text;
using Hello;
using Wire;

sealed class GameClient
{
    public Action<Hero> Draw = _ => { };
    public Action<string> ShowDialog = _ => { };
    public Action<bool> ShowSpinner = _ => { };
    public Move move = new Move();

    public string url = "tcp://localhost:7777"; // WebGL needs ws:// or wss://, which work everywhere
    [NonSerialized] public string token = "";   // from your login service
    readonly Client client = new Client(Hello.Protocol.Instance);

    public async void Start()
    {
        client.Credentials = Encoding.UTF8.GetBytes(token);
        client.OnSnapshot<World>((world, came, went) => { foreach (Hero hero in world.Heroes) Draw(hero); });
        client.ReconnectingChanged += ShowSpinner;
        client.Closed += why => ShowDialog(why.Message);
        try
        {
            await client.ConnectAsync(url);
            Welcome welcome = await client.CallAsync(new Login { Name = "ada" });
        }
        catch (ClientException why)
        {
            if (client.IsConnected) ShowDialog(why.Message); // otherwise Closed reports it
        }
    }

    public void Update()
    {
        client.Poll(); // runs handlers and completes tasks
        if (client.IsConnected) client.Send(move);
    }

    public void OnDestroy() => client.Dispose();
}
