package main

func Example() {
	main()
	// Output:
	// server: class 1, flag 0: "knight", level 10
	// server: class 1, flag 0: "archer", level 11
	// server: class 1, flag 0: "勇者", level 12
	// client: class 1, flag 1: "welcome, knight"
	// client: class 1, flag 1: "welcome, archer"
	// client: class 1, flag 1: "welcome, 勇者"
	// server: frame text from 2 to everyone: "hello"
	// server: batch from user 2: group 1, type 1: "move"
	// server: batch from user 2: group 1, type 2: "fire"
}
