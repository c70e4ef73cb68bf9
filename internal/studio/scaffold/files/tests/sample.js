// Run the tests with: fluig test
// To get a test for each path of your processes: fluig test --explore --write
test("scripts find a user in the dataset colleague", function () {
	user("ana", {name: "Ana Souza", groups: ["finance"]});

	var rows = dataset("colleague", {where: {"colleaguePK.colleagueId": "ana"}});

	expect(rows).toHaveLength(1);
	expect(rows[0].colleagueName).toBe("Ana Souza");
});
