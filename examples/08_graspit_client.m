% Plan a grasp, squeeze, and read the contact forces, over GraspIt!'s TCP protocol.
%
%   cyton-grasp serve &
%   octave examples/08_graspit_client.m [PORT]
%
% It needs Octave's sockets package. Units are millimetres, grams and seconds.
pkg load sockets

function numbers = reply(link, lines)
  % The numbers in the next few lines, as one row.
  numbers = [];
  for k = 1:lines
    line = "";
    do
      [byte, count] = recv(link, 1);
      if count < 1
        error("the server hung up");
      end
      line(end + 1) = char(byte);
    until byte == 10
    if strncmp(line, "Error", 5)
      error("the server says: %s", line);
    end
    numbers = [numbers, sscanf(line, "%f")'];
  end
end

function numbers = ask(link, lines, varargin)
  % Send a request, formatted as by sprintf, and read that many lines.
  send(link, [sprintf(varargin{:}), "\n"]);
  numbers = reply(link, lines);
end

port = 4765;
if numel(argv()) == 1 && !isnan(str2double(argv(){1}))
  port = str2double(argv(){1});
end
link = socket(AF_INET, SOCK_STREAM, 0);
connect(link, struct("addr", "127.0.0.1", "port", port));

% Added requests: load, plan and score.
ask(link, 1, "clearWorld");
hand = ask(link, 1, "loadRobot cyton_gripper");
die = ask(link, 1, "loadObject d6");
count = ask(link, 1, "planGrasps %d %d 3", hand, die);
for rank = 0:count - 1
  grasp = reply(link, 3);  % The pose, the DOF values, and then epsilon and the score.
  printf("grasp %d: palm at (%.1f, %.1f, %.1f) mm, epsilon %.3f\n", rank, grasp([5:7, end - 1]));
end
ask(link, 1, "setGrasp 0");
printf("GraspIt!'s quality: epsilon %.3f, volume %.2g\n", ask(link, 1, "getQuality %d %d", hand, die));

% GraspIt!'s own requests: close with 2 N, simulate for half a second, and read the contacts.
for step = 1:200
  ask(link, 1, "setDOFForces 1 %d 1 %g", hand, -2e6);
  ask(link, 1, "moveDynamicBodies 0.0025");
  ask(link, 1, "computeNewVelocities 0.0025");
end
count = ask(link, 1, "getContacts 2 1 %d", die);
contacts = reshape(reply(link, 2 * count), 9, count)';  % A wrench and a position in each row.
for contact = contacts'
  printf("contact at (%.1f, %.1f, %.1f) mm: %.3f N\n", contact(7:9), norm(contact(1:3)) / 1e6);
end
printf("together they carry %.2f g\n", norm(sum(contacts(:, 1:3), 1)) / 9810);
disconnect(link);
