// The browser's WebSocket, for the class BrowserTransport in Gamewire.Connection.cs. Unity links
// this file into WebGL builds, and nothing else uses it. Unity accepts only the syntax of ES5.
//
// A socket is a number. Its events only take notes, which the C# asks for in each frame. HEAPU8 is
// replaced when the memory grows, so no view of it outlives a call. A pointer above 2 GiB arrives
// as a negative number, which ">>> 0" corrects.
mergeInto(LibraryManager.library, {
  $gamewire: { sockets: {}, last: 0 },

  // Starts to connect, and returns the socket, or 0 if the browser refuses the URL.
  GamewireOpen__deps: ["$gamewire"],
  GamewireOpen: function (url) {
    var address = UTF8ToString(url >>> 0);
    var web;
    try {
      web = new WebSocket(address);
    } catch (refusal) {
      return 0; // its message quotes the URL, which may hold a token
    }
    var socket = { web: web, state: 0, arrived: [] };
    web.binaryType = "arraybuffer";
    web.onopen = function () {
      socket.state = 1;
    };
    web.onclose = function (event) {
      socket.state = event.code;
    };
    web.onmessage = function (event) {
      if (typeof event.data === "string") {
        web.onmessage = web.onclose = null;
        socket.state = 1003; // the code for a message of the wrong type
      } else {
        socket.arrived.push(new Uint8Array(event.data));
      }
    };
    gamewire.last += 1;
    gamewire.sockets[gamewire.last] = socket;
    return gamewire.last;
  },

  // Returns 0 while the socket connects, 1 while it is open, and then the code that it closed with.
  GamewireState__deps: ["$gamewire"],
  GamewireState: function (id) {
    return gamewire.sockets[id].state;
  },

  // Returns how many bytes wait to be sent.
  GamewireQueued__deps: ["$gamewire"],
  GamewireQueued: function (id) {
    return gamewire.sockets[id].web.bufferedAmount;
  },

  // Sends bytes, or drops them if the socket is not open. They are copied, since a
  // WebSocket refuses a view of the shared memory that a build with threads has.
  GamewireSend__deps: ["$gamewire"],
  GamewireSend: function (id, bytes, count) {
    var web = gamewire.sockets[id].web;
    var start = bytes >>> 0;
    if (web.readyState === WebSocket.OPEN) web.send(HEAPU8.slice(start, start + count));
  },

  // Moves up to size of the bytes that have arrived to buffer, and returns their count.
  GamewireReceive__deps: ["$gamewire"],
  GamewireReceive: function (id, buffer, size) {
    var arrived = gamewire.sockets[id].arrived;
    var count = 0;
    while (arrived.length > 0 && count < size) {
      var part = arrived[0].subarray(0, size - count);
      HEAPU8.set(part, (buffer >>> 0) + count);
      count += part.length;
      if (part.length < arrived[0].length) arrived[0] = arrived[0].subarray(part.length);
      else arrived.shift();
    }
    return count;
  },

  // Closes the socket after what waits to be sent. Its number may not be used again.
  GamewireClose__deps: ["$gamewire"],
  GamewireClose: function (id) {
    var web = gamewire.sockets[id].web;
    delete gamewire.sockets[id];
    web.onopen = web.onmessage = web.onclose = null;
    web.close(1000);
  }
});
