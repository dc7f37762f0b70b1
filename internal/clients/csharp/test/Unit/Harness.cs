// Tests of what C# has and Go has not, for the protocol in ../testdata/game. Every
// public static method of a class whose name ends in Tests is one. An argument
// chooses those that have it in their class's name or their own, and -Word leaves those out.
#nullable enable
using System;
using System.Buffers;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using System.Reflection;
using System.Runtime.InteropServices;
using Wire;

static class Harness
{
    static int Main(string[] args)
    {
        // A zone other than UTC shows whether local times are converted.
        Environment.SetEnvironmentVariable("TZ", "Asia/Tokyo");
        TimeZoneInfo.ClearCachedData();

        MethodInfo[] tests = typeof(Harness).Assembly.GetTypes().Where(t => t.Name.EndsWith("Tests"))
            .SelectMany(t => t.GetMethods(BindingFlags.Public | BindingFlags.Static))
            .Where(test => args.All(word => Matches(test, word))).ToArray();
        int failed = 0;
        foreach (MethodInfo test in tests)
        {
            try
            {
                test.Invoke(null, null);
            }
            catch (TargetInvocationException e)
            {
                Console.WriteLine("FAIL " + test.Name + ": " + e.InnerException);
                failed++;
            }
        }
        Console.WriteLine(failed + " of " + tests.Length + " tests failed");
        int status = failed == 0 && tests.Length > 0 ? 0 : 1;
        if (Type.GetType("Mono.Runtime") != null) ExitAtOnce(status);
        return status;
    }

    // While Mono shuts down its thread pool, it now and then crashes or hangs. The tests are over by then.
    [DllImport("libc.so.6", EntryPoint = "_exit")]
    static extern void ExitAtOnce(int status);

    static bool Matches(MethodInfo test, string word)
    {
        bool mentions = (test.DeclaringType + "." + test.Name).Contains(word.TrimStart('-'));
        return word.StartsWith('-') ? !mentions : mentions;
    }

    /// <summary>Returns the path of a file that the build has made. The tests run in the project's folder.</summary>
    public static string Fixture(string name) => Path.GetFullPath(Path.Combine("generated", name));

    /// <summary>Reads vectors of testdata. Mono has no JSON reader, so the build writes a row on each line, as tab-separated KEY=VALUE.</summary>
    public static IEnumerable<Dictionary<string, string>> Vectors(string name) => File.ReadLines(Fixture(name))
        .Select(line => line.Split('\t').Select(pair => pair.Split(new[] { '=' }, 2)).ToDictionary(pair => pair[0], pair => pair[1]));

    public static void Equal<T>(T want, T got)
    {
        if (!Equals(want, got)) throw new Exception("want " + want + ", got " + got);
    }

    public static void AtMost(long limit, long got)
    {
        if (got > limit) throw new Exception(got + " is over " + limit);
    }

    public static T Throws<T>(Action action) where T : Exception
    {
        try
        {
            action();
        }
        catch (T e)
        {
            return e;
        }
        throw new Exception("nothing was thrown");
    }

    public static byte[] Encode(IMessage message)
    {
        var output = new ArrayBufferWriter<byte>();
        message.WriteTo(output);
        return output.WrittenSpan.ToArray();
    }

    public static T Decode<T>(byte[] content) where T : IMessage, new()
    {
        var message = new T();
        message.ReadFrom(content);
        return message;
    }

    public static long Garbage(Action action)
    {
        long before = GC.GetAllocatedBytesForCurrentThread();
        action();
        return GC.GetAllocatedBytesForCurrentThread() - before;
    }
}
